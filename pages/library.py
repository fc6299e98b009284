"""An old address: the library is on the Tools page."""

from retrieval.ui.common import place

place.go("agents")
