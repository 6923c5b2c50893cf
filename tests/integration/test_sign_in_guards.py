"""A sign-in ends with its password, and a proxy does not bring the internet into the home."""

import pytest

from tests.support.pages import App, Visitor, member, press_wizard_button, token_names
from tests.support.served import served
from tests.support.small_host import PASSWORD, SAM

NEW_PASSWORD = "another password"
HOME_PEER = "192.168.1.7"


async def test_a_new_password_ends_that_user_s_sign_ins(ma):
    (user, browser), (_, bystander) = await member(ma, "admin"), await member(ma)
    app = await App.register(browser)
    waiting = await browser.consent_id(app.authorize_url())
    settings_token = await ma.token(user=user, name="Settings")
    link = await press_wizard_button(ma, settings_token)
    by_button = Visitor(ma.http, ma.access.url)
    await by_button.enter("exchange", bootstrap=link.partition("#bootstrap=")[2])
    unopened = await press_wizard_button(ma, settings_token)
    await ma.api("auth/user/update", user_id=user["user_id"], display_name="Only renamed")
    await browser.ok("approve/list")

    await ma.api("auth/user/update", user_id=user["user_id"], password=NEW_PASSWORD)

    answers = [
        await browser.post("consent/answer", id=waiting, approved=True),
        await browser.post("token", client_id="claude-code"),
        await browser.post("approve/list"),
        await by_button.post("token", client_id="claude-code"),
        await by_button.post("exchange", bootstrap=unopened.partition("#bootstrap=")[2]),
    ]
    assert [each.status for each in answers] == [401] * 5
    assert (await browser.ok("session"))["user"] is None
    assert await token_names(ma, user) == ["Settings"]
    await bystander.ok("approve/list")
    await browser.sign_in(user["username"], NEW_PASSWORD)
    await browser.ok("consent/answer", id=waiting, approved=True)


async def test_a_password_that_changes_during_its_check_opens_nothing(tmp_path):
    async with served(tmp_path) as site:
        check = site.accounts.check_password

        async def check_then_change(username, password):
            user = await check(username, password)
            site.accounts.passwords[SAM.id] = NEW_PASSWORD
            return user

        site.accounts.check_password = check_then_change
        assert (await site.visitor().post("login", username="sam", password=PASSWORD)).status == 401


async def test_the_right_password_during_ma_s_own_pause_is_not_called_wrong_or_counted(ma):
    user, visitor = await ma.user(), Visitor(ma.http, ma.access.url)

    def attempt(password):
        return visitor.post("login", username=user["username"], password=password)

    assert [(await attempt("wrong")).status for _ in range(3)] == [401] * 3
    for _ in range(4):
        answer = await attempt(user["password"])
        assert answer.status == 429 and "wrong" not in answer.text
        # Counted, the third would start our own pause of five minutes.
        assert 0 < int(answer.headers["Retry-After"]) <= 31


async def arrive(ma, user, headers, url=None):
    """Return how the connection is judged, and the answers to a sign-in and to an OAuth client."""
    visitor = Visitor(ma.http, url or ma.access.url, headers)
    info = (await visitor.send("GET", "/connect/info")).json
    login = await visitor.post("login", username=user["username"], password=user["password"])
    token = await visitor.send("POST", "/oauth/token", data={"client_id": "unknown"})
    return info, login, token


@pytest.mark.parametrize(
    ("is_trusted", "headers", "named"),
    [
        (False, {"X-Forwarded-For": HOME_PEER}, "trust_forwarded_proto"),
        (False, {"X-Forwarded-Proto": "https"}, "trust_forwarded_proto"),
        (False, {"X-Forwarded-Host": "ma.example"}, "trust_forwarded_proto"),
        (False, {"Forwarded": f"for={HOME_PEER};proto=https"}, "trust_forwarded_proto"),
        (False, {"X-Real-IP": HOME_PEER}, "trust_forwarded_proto"),
        (True, {"X-Forwarded-Proto": "http"}, "X-Forwarded-For"),
        (True, {"Forwarded": f"for={HOME_PEER}"}, "X-Forwarded-For"),
    ],
)
async def test_a_request_from_behind_a_proxy_is_not_a_home_one(ma, is_trusted, headers, named):
    await ma.configure(trust_forwarded_proto=is_trusted)
    info, login, token = await arrive(ma, await ma.user(), headers)
    assert (info["transport"], login.status, token.status) == ("open", 400, 400)
    assert all(named in text for text in (info["refusal"], login.text, token.text))


async def test_ingress_forwards_without_the_setting(ma):
    headers = {"X-Forwarded-For": HOME_PEER, "X-Forwarded-Proto": "http"}
    for each in (headers, {"X-Forwarded-Host": "ha.example"}):
        info, login, _ = await arrive(ma, await ma.user(), each, ma.access.ingress_url)
        assert (info["transport"], login.status) == ("secure", 200)
