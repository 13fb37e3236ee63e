"""French negation: `ne` with its partners, the partners alone as in speech, `sans` and `non`."""

from negprobe_detectors.french.detector import FrenchDetector

__all__ = ["FrenchDetector"]
