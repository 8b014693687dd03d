import semver from 'semver';
import { own } from '../../../support/shapes.js';
import { NOTE_MARKER } from '../../ecosystem.js';
import { admits } from '../requests.js';
import type { Edge } from './edge.js';
import type { PinJob } from './job.js';
import type { Registry } from './registry.js';

interface Choice {
  /** Null when there is nothing to install. */
  version: string | null;
  /** The fix decided it, not the capsule. */
  released: boolean;
}

/** The rule for which version each dependency gets. */
export class Chooser {
  /** Versions by edge, where the range alone would not lead to the captured one. */
  readonly assigned = new Map<string, string>();
  /** `name@version` of the copies that a range of the fix asks for, which other dependents then share. */
  readonly askedFor = new Set<string>();
  private readonly unpublished = new Set<string>();

  constructor(
    private readonly job: PinJob,
    private readonly registry: Registry,
  ) {}

  pinsOf(name: string): string[] {
    return (own(this.job.pins, name) ?? []).filter((version) => !this.unpublished.has(`${name}@${version}`));
  }

  driftedOf(name: string): string[] {
    return this.pinsOf(name).filter((version) => own(this.job.drifted, name)?.includes(version));
  }

  async choose(edge: Edge, name: string, range: string): Promise<Choice> {
    const current = edge.current?.name === name ? edge.current.version : null;
    const fitting = current !== null && admits(range, current) ? current : null;
    const pins = this.pinsOf(name);
    const admitted = pins.filter((version) => admits(range, version));
    const drifted = this.driftedOf(name).filter((version) => admitted.includes(version));

    const assigned = this.assigned.get(edge.id);
    if (assigned === undefined && fitting !== null) {
      if (admitted.includes(fitting)) return { version: fitting, released: false };
      const isShared = edge.visit.folder === undefined && this.askedFor.has(`${name}@${fitting}`);
      const isRelocked = own(this.job.relocked, name)?.includes(fitting) && drifted.length === 0;
      if (isShared || isRelocked) return { version: fitting, released: true };
    }
    const pinned = assigned ?? newest(drifted) ?? newest(admitted);
    if (pinned !== undefined) {
      if (pinned === current || (await this.isPublished(name, pinned)))
        return { version: pinned, released: false };
      this.assigned.delete(edge.id);
      return this.choose(edge, name, range);
    }
    const released = edge.change === 'new' || (edge.change !== 'none' && pins.length > 0);
    const locked = (own(this.job.locked, name) ?? []).filter((version) => admits(range, version));
    const known = fitting ?? newest(locked);
    const before = released ? null : this.job.before;
    if (known !== undefined && (before === null || locked.includes(known)))
      return { version: known, released };
    const dated = before === null ? null : await this.registry.newest(name, range, before, known);
    if (dated !== null) return { version: dated, released };
    return {
      version: known ?? (await this.registry.newest(name, range, null)),
      released: edge.change !== 'none',
    };
  }

  async isPublished(name: string, version: string): Promise<boolean> {
    if (await this.registry.published(name, version)) return true;
    const id = `${name}@${version}`;
    if (!this.unpublished.has(id))
      console.log(`${NOTE_MARKER}The reporter had ${id}, which the registry does not have.`);
    this.unpublished.add(id);
    return false;
  }
}

export function newest(versions: string[]): string | undefined {
  return semver.rsort([...versions], { loose: true })[0];
}
