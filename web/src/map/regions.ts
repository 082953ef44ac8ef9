// Which region of the map each node lies in: a cut through the folder tree into a dozen parts or so.

const MOST_REGIONS = 14;

/** A node's way down the tree. Each step ends in a slash, so a region's key is a prefix of its members'. */
export type Trail = string;

/** In a larger graph the specks' links are not drawn, and so need not be short. */
export const MOST_LINKED = 600;

export function chooseRegions(trails: Trail[]): Trail[] {
  const fewest = Math.max(trails.length > 30 ? 3 : 2, Math.round(trails.length / 70));
  const roomy = Math.max(9, trails.length / 6);
  const settled: Trail[] = [];
  const open = [{ key: "", members: trails }];
  for (let region = open.pop(); region; region = open.pop()) {
    const { key, members } = region;
    const parts = [...Map.groupBy(members, (trail) => trail.slice(0, trail.indexOf("/", key.length) + 1))]
      .filter(([part, inside]) => part !== "" && inside.length >= Math.min(fewest, members.length))
      .map(([part, inside]) => ({ key: part, members: inside }))
      .sort((one, other) => other.members.length - one.members.length);
    const room = MOST_REGIONS - settled.length - open.length - 1;
    const isWhole = parts[0]?.members.length === members.length;
    const isWorthSplitting = members.length > roomy || members.length === trails.length;
    const taken = isWhole ? parts : parts.slice(0, isWorthSplitting ? share(room, members.length, open) : 0);
    if (taken.reduce((sum, part) => sum + part.members.length, 0) < members.length) settled.push(key);
    open.push(...taken);
    open.sort((one, other) => one.members.length - other.members.length);
  }
  return settled;
}

/** The part of the room that is a region's due, beside the others that still wait. */
function share(room: number, size: number, waiting: { members: Trail[] }[]): number {
  const rival = waiting.at(-1)?.members.length ?? 0;
  return Math.max(0, Math.ceil((room * size) / (size + rival)));
}

/** The deepest of the regions that holds the trail. */
export function regionOf(trail: Trail, regions: Trail[]): Trail | undefined {
  const holding = regions.filter((key) => trail.startsWith(key));
  return holding.sort((one, other) => other.length - one.length)[0];
}
