// The WebSocket that tells of saves. It reconnects for as long as the page is open.

import { LOST } from "./api.ts";

export interface Change {
  changed: string[];
  removed: string[];
}

type Message = { type: "hello" } | { type: "error"; error: string } | ({ type: "change" } & Change);

interface Listener {
  /** Anything may have changed before this. */
  connected(): void;
  changed(change: Change): void;
  lost(reason: string): void;
}

const RETRY_MS = 1000;

export function follow(listener: Listener): void {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/ws`);
  let reason = LOST;
  socket.onmessage = (event: MessageEvent<string>): void => {
    const message: Message = JSON.parse(event.data);
    if (message.type === "hello") listener.connected();
    else if (message.type === "change") listener.changed(message);
    else if (message.type === "error") reason = message.error;
  };
  socket.onclose = (): void => {
    listener.lost(reason);
    setTimeout(() => follow(listener), RETRY_MS);
  };
}
