#!/usr/bin/env node
import { Command } from 'commander';
import { twinVersion } from '../support/package.js';

await new Command('twin').version(twinVersion).parseAsync();
