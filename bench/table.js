/** A Markdown table under a title, padded to read well in a terminal too. */
export function table(title, [head, ...body]) {
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  return [title, '', ...[head, rule, ...body].map(line)].join('\n');
}

/** A figure, beside its target if it has one. */
export function against(figure, target, digits = 1) {
  const shown = figure.toFixed(digits);
  if (target === undefined) return shown;
  return `${shown} (${Number(shown) <= target ? 'target' : 'MISSES'} ${target})`;
}
