"""Text with a button that copies it. Streamlit's own goes with its CSV export, which is switched off."""

from typing import Literal

import streamlit as st

from retrieval.ui.common.feedback import announce
from retrieval.ui.common.localise import t


def copyable(text: str, key: str, height: int | Literal["content"] = "content") -> None:
    with st.container(key=f"copyable-{key}"):  # copy.js finds it by this key.
        st.code(text, language=None, height=height, wrap_lines=True)
        st.button(
            t("common.copy"), f"copy-{key}", icon=":material/content_copy:", on_click=announce, args=("common.copied",)
        )
