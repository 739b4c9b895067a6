// Decides events given as JSON lines: node lines.js PROJECT

import { realpathSync } from "node:fs";
import { serve } from "./protocol.js";
import { open } from "./review.js";

const project = realpathSync(process.argv[2]);
await serve(project, open(project));
