// Reads each request and answers it. It keeps nothing.
import { createServer } from "node:http";

const server = createServer((request, response) =>
  request.resume().on("end", () => response.end()),
);
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/`));
