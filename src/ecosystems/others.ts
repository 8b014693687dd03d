import type { Ecosystem } from './ecosystem.js';
import { probeVersion } from './host.js';

/** Languages that twin only recognises, to say that a machine may lack them. */
export const otherEcosystems: Ecosystem[] = [
  {
    ...{ name: 'deno', title: 'Deno', programs: ['deno'], extensions: [] },
    variables: { offline: { DENO_NO_UPDATE_CHECK: '1' } },
    probe: (host) =>
      probeVersion(host, {
        name: 'deno',
        kind: 'runtimes',
        programs: ['deno'],
        files: ['deno.json', 'deno.jsonc'],
      }),
  },
  { name: 'php', title: 'PHP', programs: ['php', 'composer', 'phpunit', 'pest'], extensions: ['php'] },
  { name: 'dotnet', title: '.NET', programs: ['dotnet'], extensions: ['cs'] },
  { name: 'swift', title: 'Swift', programs: ['swift', 'xcodebuild'], extensions: ['swift'] },
  { name: 'dart', title: 'Dart', programs: ['dart', 'flutter'], extensions: ['dart'] },
  { name: 'elixir', title: 'Elixir', programs: ['mix', 'elixir'], extensions: ['ex', 'exs'] },
];
