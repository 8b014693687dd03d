import type { Command } from 'commander';

// Every start loads these files, so each one imports its heavy modules inside its action.
export const commands: (() => Command)[] = [];
