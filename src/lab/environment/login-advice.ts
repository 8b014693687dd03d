import { registryLogins, registrySettings } from '../../ecosystems/registries.js';
import { loginAdvice } from '../../support/network/registries.js';
import type { Lab } from '../lab.js';

/** How package managers report those statuses. */
const UNAUTHORISED =
  /(?:\bE|FETCH_|status |code | - )401\b|\b401 \(?(?:Unauthorized|Client Error)|YN0041|authorization required/i;
const FORBIDDEN = /(?:\bE|FETCH_|status |code | - )403\b|\b403 \(?(?:Forbidden|Client Error)/i;
const NOT_FOUND = /(?:\bE|FETCH_|code | - )404\b|\b404 \(?Not Found/i;

/** What to say when a step failed for want of a login. `wasRefused`: twin's own proxy answered 403. */
export async function adviceOnLogin(
  lab: Lab,
  output: string,
  wasRefused: boolean,
): Promise<string | undefined> {
  const { registries, options } = lab;
  if (UNAUTHORISED.test(output) || (FORBIDDEN.test(output) && !wasRefused)) return loginAdvice(registries);
  const lacking = (await registrySettings()).filter(({ missingPackage }) => missingPackage?.test(output));
  for (const { refuses } of lacking)
    if (await refuses?.(registries, lab.signal)) return loginAdvice(registries);
  // Many registries hide a private package behind a 404.
  const isMissing = NOT_FOUND.test(output) || lacking.length > 0;
  if (!isMissing || registries.auth || (await registryLogins(options.cwd)).length === 0) return undefined;
  return 'A package was not found. If it is private, pass --registry-auth.';
}
