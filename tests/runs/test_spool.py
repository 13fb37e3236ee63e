import pandas as pd
import pytest

from negprobe.runs.spool import Spool


def test_a_changed_column_name_is_found_without_a_hash(tmp_path):
    rows = Spool.write([pd.DataFrame({"source": ["No."], "negation_lost": [True]})])
    rows.verify(["source"])
    (tmp_path / "rows").write_bytes(rows.data.to_pybytes().replace(b"negation", b"nugation", 1))
    with pytest.raises(ValueError, match="lack the column negation_lost"):
        Spool.open(tmp_path / "rows").verify(["source"])
