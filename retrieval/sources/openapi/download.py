"""Fetching a spec from the address that the user gave."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx

from retrieval.errors import RetrievalError
from retrieval.sources.openapi import limits


def download(url: str, seconds: float = limits.DOWNLOAD_SECONDS) -> bytes:
    url = url.strip()
    if not url.lower().startswith(("http://", "https://")):
        raise RetrievalError("download.not_http")
    try:
        # Only cancelling a task bounds the whole download; time-outs bound each read. The caller's
        # thread may have an event loop already.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, asyncio.wait_for(_fetch(url), seconds)).result()
    except TimeoutError as error:
        raise RetrievalError("download.too_slow", seconds=round(seconds)) from error
    except httpx.HTTPStatusError as error:
        raise RetrievalError("download.refused", status=error.response.status_code) from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, ExceptionGroup) as error:
        raise RetrievalError("download.failed", detail=str(error)) from error


async def _fetch(url: str) -> bytes:
    content = bytearray()
    async with (
        httpx.AsyncClient(follow_redirects=True, max_redirects=5, timeout=None) as client,
        client.stream("GET", url, headers={"Accept-Encoding": "gzip"}) as response,
    ):
        response.raise_for_status()
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > limits.MAX_BYTES:
                raise RetrievalError("spec.too_large", limit=limits.MAX_MEGABYTES)
    return bytes(content)
