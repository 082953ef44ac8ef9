// Keeping the page free while there is work to do.

/** Lets input be handled between two long steps. */
export function breathe(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Calls a worker like a function. It answers in the order asked. */
export function caller<Request, Reply>(worker: Worker): (request: Request) => Promise<Reply> {
  const waiting: { resolve(reply: Reply): void; reject(error: Error): void }[] = [];
  worker.onmessage = (event: MessageEvent<Reply>): void => waiting.shift()?.resolve(event.data);
  worker.onerror = (event): void => waiting.shift()?.reject(new Error(event.message ?? "A worker failed."));
  return (request) =>
    new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      worker.postMessage(request);
    });
}
