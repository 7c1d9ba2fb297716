// A WebSocket that comes back by itself. The page never sends anything on one.

const RETRY_MS = 1000;

export function keepConnected(path, receive) {
  let socket, retry, hasHeard;

  function close() {
    clearTimeout(retry);
    socket.onmessage = socket.onclose = null;
    socket.close();
    hasHeard = false;
  }

  function renew() {
    close();
    retry = setTimeout(connect, RETRY_MS);
  }

  function connect() {
    socket = new WebSocket(`ws://${location.host}/${path}`);
    socket.binaryType = "arraybuffer";
    socket.onclose = renew;
    socket.onmessage = (event) => {
      const isFirst = !hasHeard;
      hasHeard = true;
      receive(event, isFirst);
    };
  }

  connect();
  return { close, renew, isOpen: () => hasHeard };
}
