// The OpenCode plugin's runtime behind the line protocol: opencode_lines.mjs COMPONENT PROJECT

import { homedir } from "node:os";
import { serve } from "../../examples/node/protocol.js";
import { Review } from "../../js/src/component.js";
import { find } from "../../js/src/facts.js";

const [component, project] = process.argv.slice(2);
const review = new Review(component, project);
const home = homedir();
const harness = { name: "opencode", attended: true, canAsk: false, reportsBatches: false, scratchFolders: [], home };

await serve(project, (session, kind, agent) =>
  review.decide({ session, agent, harness, room: 1_000_000, planning: false, kind }, (need) => find(need, project)),
);
