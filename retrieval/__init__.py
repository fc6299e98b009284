"""Would this agent have reached this API operation if a caller said that?

The names below are the whole public Python interface. Every submodule is internal.
"""

from retrieval.errors import RetrievalError
from retrieval.result import PresentTool, Result, Row
from retrieval.retriever import Retriever

__all__ = ["PresentTool", "Result", "RetrievalError", "Retriever", "Row"]
