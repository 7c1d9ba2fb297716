"""Who spoke when and from where, as `binloc track`, other tools and people write it down."""

from binloc_ros.io.labels.labels import Labels, Segment, from_instants, segments_of
from binloc_ros.io.labels.reading import read_labels

__all__ = ["Labels", "Segment", "from_instants", "read_labels", "segments_of"]
