import { execa } from 'execa';
import { flatPackages, generateProject, packageName, withRegistry } from '../support/generated.mjs';
import { figure } from '../support/table.mjs';
import { captured, twin } from '../support/workspace.mjs';

const PACKAGES = 200;
const CULPRIT = packageName(137);

/** Between the two capsules every package differs, and so does the zone. */
export function bisect() {
  return withRegistry(async (registry) => {
    const options = await generateProject(registry, flatPackages(PACKAGES), {
      'package.js': `require('assert').strictEqual(require('${CULPRIT}').version, '1.0.0');\n`,
      'zone.js': "require('assert').strictEqual(new Date('2024-01-10').getDate(), 10);\n",
    });
    const capture = (script, TZ) => captured(['node', script], { ...options, env: { ...options.env, TZ } });
    const good = { package: await capture('package.js', 'UTC'), zone: await capture('zone.js', 'UTC') };
    await execa('sh', ['-c', 'rm -r node_modules; npm install --no-package-lock'], options);
    const find = async (name, cause) => {
      const bad = await capture(`${name}.js`, 'America/New_York');
      await twin(['replay', bad, '--attempts', '1'], options);
      const downloadsBefore = registry.downloads;
      const { stdout, durationMs } = await twin(['bisect', bad, '--good', good[name], '--json'], options);
      const { minimal, trials, summary } = JSON.parse(stdout);
      if (minimal.length !== 1 || !cause.test(minimal[0].key)) throw new Error(`Wrong cause: ${summary}`);
      return {
        trials: trials.length,
        seconds: durationMs / 1000,
        downloads: registry.downloads - downloadsBefore,
      };
    };
    const zone = await find('zone', /TZ|zone/i);
    figure(`Bisect, a zone among ${PACKAGES} packages: downloads after the replay`, zone.downloads, '', 0);
    figure('The same: time', zone.seconds, ' s');
    const one = await find('package', new RegExp(`^${CULPRIT}$`));
    figure(`Bisect, one of ${PACKAGES} packages: trials`, one.trials, '', 20);
    figure('The same: time', one.seconds, ' s');
  });
}
