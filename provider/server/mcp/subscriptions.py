"""Following players, queues and lists, in both protocol eras."""

from contextlib import suppress
from typing import Any

from mcp.server import subscriptions as sdk

from ...errors import GatewayError, InvalidArguments
from ...host.interface import Json
from ..http.request_info import RequestInfo
from ..subscribers import ListName, Outlet, Subscriber
from .components import ComponentProvider
from .notifier import Notifier

_LISTS: tuple[ListName, ...] = ("tools", "resources")


class Subscriptions:
    """The handlers of the three methods. Each is given the SDK's context and parameters."""

    def __init__(self, components: ComponentProvider, notifier: Notifier, most: int) -> None:
        self._components = components
        self._subject = components.resources.subject
        self._notifier = notifier
        self._most = most

    async def subscribe(self, request: RequestInfo, context: Any, params: Any) -> Json:
        """Follow a resource for the length of a session."""
        uri = request.message.params["uri"]
        subject = await self._subject(request.caller, uri)
        if (subscriber := session_subscriber(request, context.session)) is None:
            raise InvalidArguments("Without a session, use subscriptions/listen.")
        self._check_count(len(subscriber.subjects.keys() | {uri}))
        subscriber.subjects[uri] = subject
        return {}

    async def unsubscribe(self, request: RequestInfo, context: Any, params: Any) -> Json:
        """Stop following a resource."""
        if subscriber := session_subscriber(request, context.session):
            subscriber.subjects.pop(request.message.params["uri"], None)
        return {}

    async def listen(self, request: RequestInfo, context: Any, params: Any) -> Json:
        """Serve one stream, on a bus of its own, since what it may hear depends on its caller."""
        wanted, caller = request.message.params["notifications"], request.caller
        uris = wanted.get("resourceSubscriptions") or ()
        self._check_count(len(uris))
        bus = sdk.InMemorySubscriptionBus()
        outlet = Outlet(
            lambda uri: bus.publish(sdk.ResourceUpdated(uri)),
            {
                "tools": lambda: bus.publish(sdk.ToolsListChanged()),
                "resources": lambda: bus.publish(sdk.ResourcesListChanged()),
            },
        )
        subscriber = Subscriber(caller, outlet)
        for uri in uris:
            with suppress(GatewayError):
                subscriber.subjects[uri] = await self._subject(caller, uri)
        for listing in _LISTS:
            if wanted.get(f"{listing}ListChanged"):
                subscriber.listed[listing] = self._components.names(listing, caller)
        # The acknowledgement names the resources that are followed.
        params.notifications.resource_subscriptions = list(subscriber.subjects)
        with self._notifier.streaming_to(subscriber):
            return await sdk.ListenHandler(bus)(context, params)

    def _check_count(self, count: int) -> None:
        if count > self._most:
            raise InvalidArguments(f"A client can follow at most {self._most} resources.")


def session_subscriber(request: RequestInfo, sdk_session: Any) -> Subscriber | None:
    """Return the subscriber of the request's session, if it has a session."""
    if (session := request.session) is None:
        return None
    if session.subscriber is None:
        outlet = Outlet(
            sdk_session.send_resource_updated,
            {
                "tools": sdk_session.send_tool_list_changed,
                "resources": sdk_session.send_resource_list_changed,
            },
        )
        session.subscriber = Subscriber(request.caller, outlet)
    return session.subscriber
