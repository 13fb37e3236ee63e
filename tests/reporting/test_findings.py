import negprobe
from negprobe.reporting.findings import findings


def test_a_curve_that_rises_and_falls_is_told_with_its_peak():
    def model(texts):
        return ["我去" if "b not" in text else "我不去" for text in texts]

    sentences = [f"Tom{n} is not a b c" for n in range(30)]
    (finding,) = findings(negprobe.run(sentences, perturb="shuffle", pair="en-zh", model=model))
    assert "at distance 1, in 50.0% (" in finding
    assert "at distance 2, and in 0.0% (" in finding
