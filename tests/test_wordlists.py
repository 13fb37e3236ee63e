from negprobe.wordlists import WordLists

FILE = '''
stops = ". ?"

[lists]
cues = """not never
不"""
items = "yet never"

[antonyms]
lacks = "has"
'''


def test_lists_are_found_by_name_by_section_and_by_path(tmp_path):
    file = tmp_path / "words.toml"
    file.write_text(FILE, encoding="utf-8")
    assert WordLists(file).listed("stops") == {".", "?"}
    assert WordLists(file).listed("lists.cues") == {"not", "never", "不"}
    assert WordLists(file, "lists").listed("cues", "items") == {"not", "never", "不", "yet"}
    assert WordLists(file, "lists").table("antonyms") == {"lacks": "has"}


def test_the_file_is_read_once_and_on_first_use(tmp_path):
    file = tmp_path / "words.toml"
    lists = WordLists(file)
    file.write_text(FILE, encoding="utf-8")
    assert lists["stops"] == ". ?"
    file.unlink()
    assert lists.listed("lists.items") == {"yet", "never"}
