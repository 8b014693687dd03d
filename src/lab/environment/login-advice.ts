import { fetchFromRegistry } from '../../support/network/fetch.js';
import { loginAdvice } from '../../support/network/registries.js';
import { registryLogins } from '../../support/network/registry-logins.js';
import type { Lab } from '../lab.js';

/** How npm, pnpm, Yarn, Bun, pip and uv report those statuses. */
const UNAUTHORISED =
  /(?:\bE|FETCH_|status |code | - )401\b|\b401 \(?(?:Unauthorized|Client Error)|YN0041|authorization required/i;
const FORBIDDEN = /(?:\bE|FETCH_|status |code | - )403\b|\b403 \(?(?:Forbidden|Client Error)/i;
const NOT_ON_NPM = /(?:\bE|FETCH_|code | - )404\b|\b404 \(?Not Found/i;
const NOT_ON_INDEX = /not found in the package registry|No matching distribution/;
const CHECK_LIMITS = { timeoutMs: 10_000, maxBytes: 8 * 1024 * 1024 };

/** What to say when a step failed for want of a login. `wasRefused`: twin's own proxy answered 403. */
export async function adviceOnLogin(
  lab: Lab,
  output: string,
  wasRefused: boolean,
): Promise<string | undefined> {
  const { registries, options } = lab;
  if (UNAUTHORISED.test(output) || (FORBIDDEN.test(output) && !wasRefused)) return loginAdvice(registries);
  if (NOT_ON_INDEX.test(output) && (await anIndexRefuses(lab))) return loginAdvice(registries);
  // Many registries hide a private package behind a 404.
  const isMissing = NOT_ON_NPM.test(output) || NOT_ON_INDEX.test(output);
  if (!isMissing || registries.auth || (await registryLogins(options.cwd)).length === 0) return undefined;
  return 'A package was not found. If it is private, pass --registry-auth.';
}

/** uv and pip take an index that refuses them for one that lacks the package, so the host asks for itself. */
async function anIndexRefuses({ registries, signal }: Lab): Promise<boolean> {
  const answers = await Promise.allSettled(
    registries.python.map((index) =>
      fetchFromRegistry(`${index}pip/`, { ...CHECK_LIMITS, registries, signal }),
    ),
  );
  return answers.some((answer) => answer.status === 'fulfilled' && [401, 403].includes(answer.value.status));
}
