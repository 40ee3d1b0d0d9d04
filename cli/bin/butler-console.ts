#!/usr/bin/env node
import { launch } from './launch.js';

await launch('butler-console');
// A wait for the forge must not keep it from ending.
process.exit();
