import type { Registries } from '../support/network/registries.js';
import type { RegistryLogin } from '../support/network/registry-logins.js';

export type Env = NodeJS.ProcessEnv;

/** Where one language's packages come from. */
export interface RegistrySettings {
  /** When no setting and no installed tool says. */
  defaults: Partial<Registries>;
  companions: Record<string, string>;
  /** A project's own settings, which can name a registry. */
  projectFile?: string;
  /** Reads the settings that its package managers would, without starting them, which would cost a second. */
  configured(env: Env, cwd: string | undefined): Promise<Partial<Registries>>;
  /** Where no setting names a registry: an installation can bring a mirror of its own. */
  askTool?(registries: Registries, env: Env): Promise<Partial<Registries>>;
  logins?(cwd: string | undefined, env: Env): Promise<RegistryLogin[]>;
  /** Matches an installer's words for a package that it did not find. */
  missingPackage?: RegExp;
  /** Whether a registry asks for a login, where those words would hide it. */
  refuses?(registries: Registries, signal: AbortSignal): Promise<boolean>;
}
