#!/usr/bin/env node
import { withErrorBoundary } from './boundary.js';
import { createProgram } from './program.js';

await withErrorBoundary(() => createProgram().parseAsync());
