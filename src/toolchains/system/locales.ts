import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { SuppliedLayer } from '../../backends/backend.js';
import { messageOf } from '../../support/errors.js';
import { supplyCondaPackages } from '../conda/layer.js';
import type { ToolchainContext } from '../toolchain.js';
import { extractLocale } from './locale-archive.js';
import { type SystemSupply, supplyFolder } from './supply.js';

const LOCALEDEF = '/usr/bin/localedef';
const SOURCES = '/usr/share/i18n/locales';
const LOCALE_NAME = /^([a-z]{2,3}_[A-Z]{2})(?:\.(\w[\w-]{0,19}))?(@[a-z]{1,20})?$/;
const MAX_LOCALES = 8;

interface Locale {
  name: string;
  /** Such as `de_DE@euro`. */
  source: string;
  charset: string | undefined;
  /** As glibc spells it in lists: `de_DE.utf8`. */
  normalised: string;
}

/** Compiled OS locales, such as `tr_TR.UTF-8`, and the `LOCPATH` that finds them. */
export async function provideLocales(names: string[], context: ToolchainContext): Promise<SystemSupply> {
  const layers: SuppliedLayer[] = [];
  const notes: string[] = [];
  const useHost = context.system.runsHostPrograms && existsSync(LOCALEDEF) && existsSync(`${SOURCES}/en_US`);
  for (const locale of [...new Set(names)].flatMap(parseName).slice(0, MAX_LOCALES)) {
    try {
      layers.push(await (useHost ? compileOnHost(locale, context) : takeFromCondaForge(locale, context)));
    } catch (error) {
      context.signal?.throwIfAborted();
      const advice = useHost ? '' : ' Install the `locales` package, or micromamba.';
      notes.push(
        `The OS locale ${locale.name} is missing here (${messageOf(error).split('\n')[0]}).${advice}`,
      );
    }
  }
  const path = layers.map(({ guestPath }) => guestPath).join(':');
  return { layers, env: path ? { LOCPATH: path } : {}, notes };
}

function parseName(name: string): Locale[] {
  const [, language, charset, modifier = ''] = LOCALE_NAME.exec(name) ?? [];
  if (!language) return [];
  const suffix = charset ? `.${normalise(charset)}` : '';
  return [{ name, source: language + modifier, charset, normalised: language + suffix + modifier }];
}

async function compileOnHost(locale: Locale, { signal }: ToolchainContext): Promise<SuppliedLayer> {
  const source = await stat(join(SOURCES, locale.source)).catch(() => null);
  if (!source) throw new Error('glibc has no such locale');
  const inputs = ['localedef', source.mtimeMs, (await stat(LOCALEDEF)).mtimeMs];
  return supplyFolder(folderName(locale), inputs, async (folder) => {
    const { execa } = await import('execa');
    const args = [
      '--no-archive',
      '-i',
      locale.source,
      '-f',
      await charmapOf(locale),
      join(folder, locale.name),
    ];
    // localedef looks for its sources in the current folder first.
    const options = { cwd: folder, env: { PATH: '/usr/bin:/bin' }, extendEnv: false, cancelSignal: signal };
    const { stderr } = await execa(LOCALEDEF, args, { ...options, reject: false });
    if (!existsSync(join(folder, locale.name, 'LC_CTYPE')) || signal?.aborted) throw new Error(stderr);
  });
}

async function charmapOf({ name, charset }: Locale): Promise<string> {
  if (charset) {
    const files = await readdir('/usr/share/i18n/charmaps');
    const charmaps = files.map((file) => file.replace(/\.gz$/, ''));
    return charmaps.find((charmap) => normalise(charmap) === normalise(charset)) ?? charset;
  }
  const supported = await readFile('/usr/share/i18n/SUPPORTED', 'utf8').catch(() => '');
  return (
    supported
      .split('\n')
      .find((line) => line.startsWith(`${name} `))
      ?.split(' ')[1] ?? 'ISO-8859-1'
  );
}

/** conda-forge's copy of glibc holds every locale, compiled in a form that later releases read. */
function takeFromCondaForge(locale: Locale, context: ToolchainContext): Promise<SuppliedLayer> {
  const [platform, triple] = context.system.arch === 'arm64' ? ['aarch64', 'aarch64'] : ['64', 'x86_64'];
  const spec = `sysroot_linux-${platform}==2.28`;
  return supplyFolder(folderName(locale), [spec], async (folder) => {
    const { layer } = await supplyCondaPackages(
      { name: 'glibc', specs: [spec], dependencies: false },
      context,
    );
    const archive = join(
      layer.hostPath,
      `${triple}-conda-linux-gnu/sysroot/usr/lib64/locale/locale-archive.tmpl`,
    );
    await extractLocale(archive, locale.normalised, join(folder, locale.name));
  });
}

function folderName({ name }: Locale): string {
  return `locale-${name.replace('@', '+')}`;
}

function normalise(charset: string): string {
  return charset.replace(/[^a-z0-9]/gi, '').toLowerCase();
}
