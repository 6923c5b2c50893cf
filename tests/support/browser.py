"""Chromium on the pages, and the proxies that may stand before them."""

from contextlib import asynccontextmanager, suppress

from aiohttp import ClientError, web
from aiohttp.test_utils import RawTestServer
from playwright.async_api import async_playwright, expect

from .programs import needed

HOME_NAME = "music.home.arpa"  # not loopback to the browser, so plain HTTP counts as insecure

_ONLY_THIS_MACHINE = f"MAP {HOME_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_TAP_ON_ARRIVAL = """(label) => {
  window.hasTappedAgain = false;
  const known = new Set(document.querySelectorAll("button"));
  new MutationObserver((_, observer) => {
    const target = [...document.querySelectorAll("button")]
      .find((each) => !known.has(each) && each.textContent === label);
    if (!target) return;
    observer.disconnect();
    target.click();
    window.hasTappedAgain = true;
  }).observe(document.body, { childList: true, subtree: true });
}"""
_UNREADABLE = """() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["too wide"] : [];
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const rgba = (colour) => {
    pen.clearRect(0, 0, 1, 1);
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data];
  };
  const luminance = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
    const part = colour[at] / 255;
    return sum + weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  }, 0.05);
  const behind = (element) => {
    const colour = rgba(getComputedStyle(element).backgroundColor);
    return colour[3] ? colour : behind(element.parentElement);
  };
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode, element = text.parentElement;
    if (!text.data.trim() || !element.checkVisibility() || element.closest(".unseen")) continue;
    const ratio = luminance(rgba(getComputedStyle(element).color)) / luminance(behind(element));
    if (Math.max(ratio, 1 / ratio) < 4.5) faults.push(`faint: ${text.data}`);
    for (const word of element.closest("pre") ? [] : text.data.matchAll(/\\b[a-z]{2,14}\\b/gi)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(`split: ${word[0]}`);
    }
  }
  return faults;
}"""


@asynccontextmanager
async def chromium_page(**options):
    """Open a page. A script error or a breach of the page's own CSP fails the test."""
    executable, faults = needed("chromium"), []
    async with async_playwright() as playwright:
        arguments = [f"--host-resolver-rules={_ONLY_THIS_MACHINE}", "--no-proxy-server"]
        browser = await playwright.chromium.launch(executable_path=executable, args=arguments)
        page = await browser.new_page(ignore_https_errors=True, **options)
        page.set_default_timeout(15_000)
        expect.set_options(timeout=15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
        await browser.close()
    assert not faults


async def sign_in(page, username, password):
    """By keyboard alone."""
    await page.locator("input:focus").wait_for()
    for text, key in ((username, "Tab"), (password, "Enter")):
        await page.keyboard.insert_text(text)
        await page.keyboard.press(key)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def press(page, control):
    """Reach a control with Tab and press Enter, as someone without a mouse does."""
    await expect(control).to_be_enabled()
    for _ in range(200):
        if await control.evaluate("(control) => control === document.activeElement"):
            return await page.keyboard.press("Enter")
        await page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {control}")


async def double_tap(page, control, *, then):
    """Tap a control, and in the same instant the one that it brings up, wherever that lies."""
    await page.evaluate(_TAP_ON_ARRIVAL, then)
    await control.click()
    await page.wait_for_function("() => window.hasTappedAgain")


async def assert_readable(page):
    """Nothing sticks out of the screen, no word is split, and text has WCAG AA contrast."""
    assert await page.evaluate(_UNREADABLE) == []


@asynccontextmanager
async def listening(handler, tls=None):
    """Serve on loopback, and give the port."""
    server = RawTestServer(handler)
    await server.start_server(ssl=tls)
    try:
        yield server.port
    finally:
        await server.close()


def proxy(http, target, prefix, added):
    """A handler that passes on what lies under a path prefix, as Home Assistant's ingress does."""

    async def forward(request):
        if not request.path.startswith(f"{prefix}/"):
            return web.Response(status=404)
        headers = {**request.headers, "X-Forwarded-Host": request.host, **added}
        url = target + request.path_qs.removeprefix(prefix)
        async with http.request(
            request.method, url, headers=headers, data=await request.read(), allow_redirects=False
        ) as response:
            reply = web.StreamResponse(status=response.status, headers=response.headers)
            with suppress(ClientError, ConnectionError):  # either side may hang up on a stream
                await reply.prepare(request)
                async for chunk in response.content.iter_any():
                    await reply.write(chunk)
            return reply

    return forward
