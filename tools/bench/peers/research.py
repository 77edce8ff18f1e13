"""Has gpt-researcher write one report, and prints it with its wall time as the last line.

Usage: research.py TOPIC. The environment holds its settings.
"""

import asyncio
import json
import sys
import time
from types import SimpleNamespace

import tiktoken  # type: ignore[import-not-found, unused-ignore]
from gpt_researcher import GPTResearcher  # type: ignore[import-not-found, unused-ignore]


async def main() -> None:
    # Only its estimate of the price needs a vocabulary, which it would download.
    vocabulary = SimpleNamespace(encode=str.split)
    tiktoken.get_encoding = tiktoken.encoding_for_model = lambda _name: vocabulary

    # Made before the clock starts, since it imports its providers.
    researcher = GPTResearcher(query=sys.argv[1], verbose=False)
    began = time.perf_counter()
    await researcher.conduct_research()
    report = await researcher.write_report()
    print("\n" + json.dumps({"ms": 1000 * (time.perf_counter() - began), "report": report}))


if __name__ == "__main__":
    asyncio.run(main())
