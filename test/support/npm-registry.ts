import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { c as create } from 'tar';
import { onTestFinished } from 'vitest';
import { scratch, writeFiles } from './twin.js';

export function tarballOf(files, top = 'package') {
  const folder = scratch();
  writeFiles(`${folder}/${top}`, files);
  return create({ cwd: folder, gzip: true, sync: true }, [top]).read();
}

/** Serves bodies by path on loopback until the test ends. `routes(url)` is given the server's own address. */
export async function serve(routes) {
  const requests = [];
  // While `answer` is set, it stands in for every body.
  const faults = { answer: null };
  const server = createServer((request, response) => {
    requests.push(request.url);
    if (faults.answer) return faults.answer(response);
    const body = bodies[decodeURIComponent(request.url)];
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const bodies = routes(url);
  return { url, requests, faults, bodies };
}

/** A registry of `name@version` to manifest fields, with `files` for its content and `time` for its date. */
export const npmRegistry = (packages) =>
  serve((url) => {
    const bodies = {};
    const packuments = {};
    for (const [id, { files, time = '2020-01-01T00:00:00Z', ...fields }] of Object.entries(packages)) {
      const [name, version] = id.split(/(?<=.)@/);
      const manifest = { name, version, ...fields };
      const tarball = tarballOf({ 'package.json': JSON.stringify(manifest), ...files });
      const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
      bodies[`/${id}.tgz`] = tarball;
      packuments[name] ??= { versions: {}, time: {} };
      packuments[name].versions[version] = { ...manifest, dist: { tarball: `${url}${id}.tgz`, integrity } };
      packuments[name].time[version] = time;
    }
    for (const [name, packument] of Object.entries(packuments))
      bodies[`/${name}`] = JSON.stringify(packument);
    return bodies;
  });
