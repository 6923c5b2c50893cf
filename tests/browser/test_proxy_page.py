"""What a person reads who reaches the pages through a proxy that is not trusted."""

from playwright.async_api import expect

from tests.support.browser import button, chromium_page


async def test_the_page_names_the_setting_and_asks_for_no_password(ma):
    headers = {"X-Forwarded-For": "192.168.1.7"}
    async with chromium_page(viewport={"width": 360, "height": 740}) as page:
        await page.set_extra_http_headers(headers)
        await page.goto(f"{ma.access.url}/connect")
        await expect(page.get_by_text("trust_forwarded_proto")).to_be_visible()
        await expect(button(page, "Sign in")).to_have_count(0)
