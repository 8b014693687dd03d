import { once } from 'node:events';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { loopbackCertificate } from './certificate.js';

/**
 * Serves repositories, by name, through git's own HTTP backend on loopback.
 * `intercept(request, response)` answers a request itself by returning true.
 */
export async function serveGit(repositories, intercept = (_request, _response) => false) {
  const { file, tls } = await loopbackCertificate();
  const requests = [];
  const server = createServer(tls, async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    if (intercept(request, response)) return;
    const { pathname, search } = new URL(request.url, 'https://127.0.0.1');
    const name = Object.keys(repositories).find((each) => pathname.startsWith(`/${each}/`));
    if (!name) return void response.writeHead(404).end();
    const env = {
      GIT_PROJECT_ROOT: repositories[name],
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: `/.git${pathname.slice(name.length + 1)}`,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headers['git-protocol'],
    };
    const options = {
      env,
      input: await buffer(request),
      encoding: 'buffer',
      stripFinalNewline: false,
      reject: false,
    };
    const output = Buffer.from((await execa('git', ['http-backend'], options)).stdout);
    const end = output.indexOf('\r\n\r\n');
    response.writeHead(
      200,
      output
        .toString('latin1', 0, end)
        .split('\r\n')
        .flatMap((line) => line.split(': ')),
    );
    response.end(output.subarray(end + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `https://${host}`,
    env: { GIT_SSL_CAINFO: file },
    requests,
    close: () => void server.close(),
  };
}
