"""An audit's texts, its judged lines, and the rates, differences and gates that come from them."""
