/**
 * Options for an HTTP server in a test's process. Node closes a connection that has been idle for five seconds, and after
 * a long synchronous step it does so before reading a request that came meanwhile. Most clients do not send that again.
 */
export const keepConnections = { keepAliveTimeout: 0 };
