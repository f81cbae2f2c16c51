// Runs in the page's own world while hosts are restricted. The browser cannot confine a shared worker's sockets,
// so the page is told that there are no shared workers, as it would be on many phones.

Reflect.deleteProperty(window, "SharedWorker");
