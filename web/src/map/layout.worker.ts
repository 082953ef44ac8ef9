import { type LayoutRequest, layOut } from "./layout.ts";

self.onmessage = (event: MessageEvent<LayoutRequest>): void => postMessage(layOut(event.data));
