"""The lending desk's tools. Loans are in PostgreSQL, and Redis remembers what the catalog said."""

import os

import aiohttp
import psycopg
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from redis.asyncio import Redis

DATABASE_URL = os.environ["DATABASE_URL"]
CATALOG_URL = os.environ["CATALOG_URL"]
CACHE_SECONDS = 24 * 60 * 60
# DNS gives a dead pod's address for a while, and nothing there answers.
CONNECT_SECONDS = 5

mcp = FastMCP("lending")
cache = Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)


async def query(statement: str, *values: str) -> list[str]:
    """Run one statement in a transaction of its own, and give the first column of its rows."""
    async with await psycopg.AsyncConnection.connect(DATABASE_URL, connect_timeout=CONNECT_SECONDS) as connection:
        cursor = await connection.execute(statement, values)
        return [row[0] for row in await cursor.fetchall()]


async def fetch_title(isbn: str) -> str:
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session,
        session.get(f"{CATALOG_URL}/v1/books/{isbn}") as response,
    ):
        if not response.ok:
            raise ToolError(f"the catalog answered {response.status} for {isbn}")
        book = await response.json()
        return str(book["title"])


@mcp.tool
async def look_up(isbn: str) -> str:
    """The title of any published book."""
    key = f"title:{isbn}"
    if cached := await cache.get(key):
        return str(cached)
    title = await fetch_title(isbn)
    await cache.set(key, title, ex=CACHE_SECONDS)
    return title


@mcp.tool
async def lend(isbn: str, member: str) -> str:
    """Lend one of our books to a member."""
    titles = await query("SELECT title FROM books WHERE isbn = %s", isbn)
    if not titles:
        raise ToolError(f"we do not own {isbn}")
    lent = await query("INSERT INTO loans VALUES (%s, %s) ON CONFLICT DO NOTHING RETURNING isbn", isbn, member)
    if not lent:
        raise ToolError(f"{titles[0]} is already on loan")
    return f"{titles[0]} is lent to {member}"


@mcp.tool
async def take_back(isbn: str) -> str:
    """End a book's loan."""
    members = await query("DELETE FROM loans WHERE isbn = %s RETURNING member", isbn)
    if not members:
        raise ToolError(f"{isbn} is not on loan")
    return f"{members[0]} has returned it"


@mcp.tool
async def loans(member: str) -> dict[str, list[str]]:
    """The books that a member has."""
    titles = await query("SELECT title FROM loans JOIN books USING (isbn) WHERE member = %s ORDER BY title", member)
    return {"titles": titles}


if __name__ == "__main__":
    mcp.run(transport="http", host="0.0.0.0", port=8000)
