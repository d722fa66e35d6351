const THEME = `
:root { color-scheme: light dark; --page: #fbfbfa; --card: #fff; --ink: #1c1f23; --quiet: #5c6570; --line: #dcdfe3;
  --green: #16713a; --red: #bc2630; --amber: #875800; --violet: #7440c4; --blue: #1c5cc4;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #111418; --card: #191d23; --ink: #e4e7eb; --quiet: #9aa4b0; --line: #313842;
    --green: #5ccb81; --red: #ff858a; --amber: #e6b450; --violet: #c0a0ff; --blue: #7db1ff; } }
.green { --tone: var(--green); } .red { --tone: var(--red); } .needs_person { --tone: var(--amber); }
.error { --tone: var(--violet); } .work { --tone: var(--blue); } .idle { --tone: var(--quiet); }
* { box-sizing: border-box; margin: 0; --wash: color-mix(in srgb, var(--tone) 10%, var(--card)); }
body { max-width: 62rem; margin: auto; padding: 2.5rem 1.25rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif; overflow-wrap: anywhere; }
ol, ul { list-style: none; padding: 0; }
table { width: 100%; border-collapse: collapse; }
th { text-align: left; font-weight: inherit; }
code, pre, .diff, .counts { font: 0.82rem/1.55 var(--mono); }
pre { margin-top: 0.4rem; padding: 0.75rem; max-height: 26rem; overflow: auto; white-space: pre-wrap;
  background: var(--page); border: 1px solid var(--line); border-radius: 6px; }
summary { cursor: pointer; }
summary code { word-break: break-all; }
.quiet, time, footer, .eyebrow, dt { color: var(--quiet); font-size: 0.85rem; }
.row { display: flex; justify-content: space-between; align-items: baseline; gap: 0.75rem; }
.badge { padding: 0.1rem 0.55rem; border-radius: 1rem; background: var(--wash); color: var(--tone);
  font-size: 0.78rem; font-weight: 600; white-space: nowrap; }
`;

const FRAME = `
h1 { margin: 0.2rem 0 1.1rem; font-size: clamp(1.35rem, 4vw, 1.9rem); line-height: 1.2; letter-spacing: -0.015em; }
h2 { margin-bottom: 0.9rem; font-size: 1.15rem; }
section { margin-top: 2.5rem; }
section > * + * { margin-top: 0.75rem; }
[id] { scroll-margin-top: 3.5rem; }
.banner { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.9rem; padding: 0.85rem 1.1rem;
  background: var(--wash); border: 1px solid var(--tone); border-radius: 10px; }
.banner strong { color: var(--tone); font-size: 1.25rem; }
.states { display: flex; gap: 4px; margin-top: 1.25rem; font-size: min(0.8rem, 2.8vw); color: var(--quiet); }
.states li { flex: 1; padding-top: 0.3rem; border-top: 4px solid var(--line); white-space: nowrap; }
.states .visited { border-color: var(--quiet); }
.states [aria-current="step"] { border-color: var(--blue); color: var(--blue); font-weight: 700; }
.facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 0.75rem; margin: 1.25rem 0; }
nav { position: sticky; top: 0; z-index: 1; display: flex; gap: 1.4rem; overflow-x: auto; white-space: nowrap;
  background: var(--page); border-bottom: 1px solid var(--line); }
nav a { padding: 0.65rem 0; color: var(--quiet); text-decoration: none; }
nav a:hover { color: var(--ink); }
footer { margin-top: 3rem; }
.list > li { padding: 0.5rem 0; }
.list > li + li, .cost tr + tr, .files details + details { border-top: 1px solid var(--line); }
.name { font-weight: 600; }
.notes { color: var(--quiet); font-size: 0.9rem; }
.plan dd { margin-bottom: 0.9rem; white-space: pre-wrap; }
.cost tr > * { padding: 0.35rem 0; font-variant-numeric: tabular-nums; }
.cost tr > * + * { padding-left: 1rem; text-align: right; white-space: nowrap; }
.cost tr:first-child { color: var(--quiet); font-size: 0.85rem; }
`;

const GATES = `
.graph { display: flex; gap: 2rem; }
.graph > li { position: relative; flex: 1; min-width: 0; }
.graph h3 { margin-bottom: 0.4rem; color: var(--quiet); font-size: 0.8rem; font-weight: 600; }
.node { position: relative; padding: 0.75rem 0.9rem; background: var(--card); border: 1px solid var(--line);
  border-top: 3px solid var(--tone); border-radius: 8px; }
.node.idle { background: none; border: 1px dashed var(--quiet); }
.node p + p { margin-top: 0.3rem; }
.node + .node { margin-top: 1.75rem; }
.graph > li + li::before, .node + .node::before { position: absolute; color: var(--quiet); font-size: 1.1rem; line-height: 1; }
.graph > li + li::before { content: "→"; top: 2.7rem; left: -2rem; width: 2rem; text-align: center; }
.node + .node::before { content: "↓"; top: -1.65rem; left: 50%; }
.history a { display: inline-block; min-width: 1.5rem; margin-left: 3px; border-radius: 4px; background: var(--tone);
  color: var(--card); font-weight: 700; text-align: center; text-decoration: none; }
.history a.idle { background: var(--line); color: var(--ink); }
.trouble { padding: 0.7rem 0.9rem; background: var(--wash); border-radius: 8px; }
.trouble > p > b { color: var(--tone); }
.trouble summary { color: var(--quiet); font-size: 0.85rem; }
@media (max-width: 46rem) {
  body { padding: 1.25rem 1rem; }
  nav { position: static; flex-wrap: wrap; gap: 0 1.2rem; }
  nav a { padding: 0.4rem 0; }
  .graph { flex-direction: column; gap: 0.75rem; }
  .graph > li + li::before { content: "↓"; top: 0; left: 50%; width: auto; } }
`;

const TIMELINE = `
.timeline > li { position: relative; margin-left: 6px; padding: 0 0 1.4rem 1.3rem; border-left: 2px solid var(--line); }
.timeline > li:last-child { padding-bottom: 0; border-color: transparent; }
.timeline > li::before { content: ""; position: absolute; top: 0; left: -8px; width: 14px; height: 22px;
  background: radial-gradient(circle, var(--tone) 6px, var(--page) 7px); }
.timeline > li.idle::before { background: radial-gradient(circle, var(--tone) 3px, var(--page) 4px); }
.timeline > li > * + * { margin-top: 0.5rem; }
.timeline > li > .row b { margin-right: 0.3rem; color: var(--tone); }
time { max-width: 35%; flex: none; text-align: right; font-variant-numeric: tabular-nums; }
blockquote { white-space: pre-wrap; font-size: 0.9rem; }
.bars { table-layout: fixed; font-size: 0.85rem; }
.bars th { width: 36%; }
.bars td:nth-child(2) { width: 22%; color: var(--tone); }
.bars td:last-child { width: 4.6rem; color: var(--quiet); text-align: right; }
.bars i { display: block; min-width: 3px; height: 8px; border-radius: 2px; background: var(--tone); }
`;

const DIFF = `
.files { overflow: hidden; background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.files summary, .files p { padding: 0.45rem 0.75rem; }
.counts { float: right; margin-top: 0.15rem; }
ins, del { text-decoration: none; }
ins { color: var(--green); } del { color: var(--red); }
.diff { border-top: 1px solid var(--line); tab-size: 4; }
.diff td { width: 1%; padding: 0 0.4rem; color: var(--quiet); text-align: right; vertical-align: top;
  white-space: nowrap; user-select: none; }
.diff td:last-child { width: auto; color: inherit; text-align: left; white-space: pre-wrap; user-select: text; }
.add { --tone: var(--green); } .cut { --tone: var(--red); }
.add, .cut { background: var(--wash); }
.hunk { background: var(--page); color: var(--quiet); }
@media (max-width: 46rem) { .diff { font-size: 0.74rem; } .diff td:first-child { display: none; } }
@media print { nav { display: none; } pre { max-height: none; } }
`;

export const STYLE = THEME + FRAME + GATES + TIMELINE + DIFF;
