"""What a page would be sent, for tests that need no browser."""

import asyncio
import re

import aiohttp
import numpy as np


def address_in(lines):
    """The page's, as soon as a command has printed it."""
    return next(filter(None, (re.search(r"http://\S+", line) for line in lines)))[0]


def with_socket(url, use):
    """The result of the coroutine function `use`, given a WebSocket."""

    async def run():
        async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
            return await use(socket)

    return asyncio.run(run())


async def moments_until(socket, is_last):
    moments = []
    while not (moments and is_last(moments[-1])):
        moments += (await socket.receive_json())["moments"]
    return moments


async def some_speech(socket):
    """Half a second."""
    data = b""
    while len(data) < 4 * 8000:
        data += await socket.receive_bytes()
    return np.frombuffer(data, "<f4")
