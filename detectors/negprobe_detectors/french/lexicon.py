"""The word lists of data/french.toml, and the classes that the rules build from them."""

from negprobe_detectors.european import BREAKS, Lexicon

# Accents stay, for they alone tell `né` from `ne`.
LEXICON = Lexicon("french", str.casefold)

NE = frozenset({"ne", "n"})
QUE = frozenset({"que", "qu"})
PARTNERS = LEXICON["quantifiers"] | {"pas", "point", "plus", "guère", "guere"}
"""The words that negate together with `ne`."""
BORDERS = LEXICON["conjunctions"] | QUE | BREAKS
"""What ends a clause."""
