import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, TwinError } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import { readJson, writeJson } from '../../support/json-file.js';
import type { GuestSystem } from '../backend.js';
import { newMachineId } from '../guest/machine.js';
import { type Limits, machineLimits, megabyte } from '../limits.js';
import { inTime } from '../remote/in-time.js';
import { baseImage, readSurvey, type Survey, surveyScript, unusableImage } from '../remote/survey.js';
import { removeContainer, startContainer } from './containers.js';
import { type Engine, slowMs } from './engine.js';
import { type Image, inspectImage } from './images.js';

/** The engine and the image that every machine starts from. */
export interface Base extends Findings {
  image: Image;
  system: GuestSystem;
  limits: Limits;
}

interface Findings {
  survey: Survey;
  modestUlimits: boolean;
}

interface EngineInfo {
  OSType: string;
  NCPU: number;
  MemTotal: number;
  MemoryLimit: boolean;
  PidsLimit: boolean;
}

export async function describeBase(engine: Engine): Promise<Base> {
  const name = baseImage();
  const [info, present] = await Promise.all([
    engine.ask<EngineInfo>('describe itself', () => engine.docker.info(), { ms: 60_000 }),
    inspectImage(engine, name),
  ]);
  if (info.OSType !== 'linux') {
    throw new TwinError('no-engine', `the container engine runs ${info.OSType} containers`, {
      hint: 'Switch it to Linux containers.',
    });
  }
  const image = present ?? (await pull(engine, name));
  const volume = image.volumes.find((path) => /^\/(tmp|opt)\/?(twin.*)?$/.test(path));
  if (volume) throw unusableImage(name, `it makes ${volume} a volume, which no layer would keep`);
  const findings = await findingsFor(engine, image, name);
  const unenforced = [...(info.MemoryLimit ? [] : ['memory']), ...(info.PidsLimit ? [] : ['processes'])];
  const { arch, description } = findings.survey;
  const system: GuestSystem = {
    id: keyOf('docker', image.id, arch),
    arch,
    description,
    cpus: info.NCPU,
    capacity: Math.max(1, Math.min(info.NCPU, Math.floor(info.MemTotal / (1024 * megabyte)))),
    runsHostPrograms: false,
    caveats: unenforced.map((what) => `This container engine cannot limit a machine's ${what}.`),
  };
  return { ...findings, image, system, limits: machineLimits(info.MemTotal) };
}

async function pull(engine: Engine, name: string): Promise<Image> {
  const { docker } = engine;
  const download = async (abortSignal: AbortSignal): Promise<{ error?: string }[]> => {
    const progress = await docker.pull(name, { abortSignal });
    return new Promise((resolve, reject) =>
      docker.modem.followProgress(progress, (error, events) => (error ? reject(error) : resolve(events))),
    );
  };
  const failure = await inTime(download, slowMs).then((events) => events.at(-1)?.error, messageOf);
  const image = await inspectImage(engine, name);
  if (image) return image;
  throw new TwinError('no-image', `the image ${name} could not be pulled: ${failure?.trim()}`, {
    hint: `Check TWIN_IMAGE. For a private image, run \`docker pull ${name}\` first.`,
  });
}

async function findingsFor(engine: Engine, image: Image, name: string): Promise<Findings> {
  const path = cachePath('docker', 'surveys', `${keyOf(engine.address, image.id, surveyScript)}.json`);
  const known = readJson<Findings>(path);
  if (known) return known;
  const survey = async (modestUlimits: boolean): Promise<Findings> => {
    const plan = { id: newMachineId(), image: image.id, script: surveyScript, modestUlimits };
    const pipe = await startContainer(engine, plan);
    try {
      return {
        modestUlimits,
        survey: readSurvey(await engine.ask('run the image', () => pipe.said()), name),
      };
    } finally {
      pipe.destroy();
      await removeContainer(engine, plan.id);
    }
  };
  // Podman asks for more open files than it may have when it runs in a container itself.
  const findings = await survey(false).catch((error) => {
    if (/rlimit/i.test(messageOf(error))) return survey(true);
    throw /\/bin\/sh/.test(messageOf(error)) ? unusableImage(name, 'it has no /bin/sh') : error;
  });
  mkdirSync(dirname(path), { recursive: true });
  writeJson(path, findings);
  return findings;
}
