"""Reports on a GPU cluster's logs, through libgpureport."""
from ._library import Error, LibraryError
from ._report import Cell, Report, Status, Stored, collector_script

__all__ = ["Cell", "Error", "LibraryError", "Report", "Status", "Stored", "collector_script"]
