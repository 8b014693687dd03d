/** Something of the reporter's that a capsule leaves out. */
export type PrivateItem = PrivateVariable | PrivateFile;

export interface PrivateVariable {
  kind: 'variable';
  name: string;
  value: string;
}

export interface PrivateFile {
  kind: 'file';
  /** From the project's root, or from `~/`. */
  name: string;
  content: Buffer;
  executable: boolean;
}

/** Runs the command with these items and no others. Only the captured failure is a `fail`. */
export type Rerun = (items: PrivateItem[]) => Promise<'fail' | 'pass' | 'unresolved'>;

export function variablesIn(items: PrivateItem[]): PrivateVariable[] {
  return items.filter((item) => item.kind === 'variable');
}

export function filesIn(items: PrivateItem[]): PrivateFile[] {
  return items.filter((item) => item.kind === 'file');
}
