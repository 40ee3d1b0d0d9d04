#!/usr/bin/env node
import { launch } from './launch.js';

await launch('butler-provider');
