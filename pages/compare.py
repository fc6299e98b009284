"""An old address: comparing phrasings is a tab of the Playground."""

from retrieval.ui.common import place

place.go("playground", tab="compare")
