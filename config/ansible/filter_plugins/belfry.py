"""What the playbooks work out on the control machine: who meets whom, and how to say what went wrong."""

NAMES_MAX = 10
# A service holds 8 offers at most, and a node can be a witness and meet its own at the same time.
GUESTS_MAX = 4
PAIRS_MAX = 20


def problem(*results):
    """The first problem among the results of the belfry module, or nothing. Ansible's own message stands in for one."""
    for result in results:
        said = "" if result.get("skipped") else result.get("problem", result.get("msg", "It gave no result."))
        if said:
            return " ".join(said.split())
    return ""


def names(hosts):
    hosts = sorted(hosts)
    more = " and %d more" % (len(hosts) - NAMES_MAX) if len(hosts) > NAMES_MAX else ""
    return ", ".join(hosts[:NAMES_MAX]) + more


def in_turns(pairs, forks):
    """Gives each pair of node and witness a turn.

    Within a turn every node has a fork of its own, so that the two ends of a pair connect moments apart.
    """
    plan, turn, guests = {}, 0, []
    for node, witness in pairs:
        if len(guests) == min(forks, PAIRS_MAX) or guests.count(witness) == GUESTS_MAX:
            turn, guests = turn + 1, []
        guests.append(witness)
        plan[node] = {"witness": witness, "turn": turn}
    return plan


def witnesses(waiting, wave, usable, changed, forks):
    """A witness for each waiting node: an unchanged one outside its wave, else a changed one, else one of the wave."""
    changed = set(changed)
    inside = changed.union(wave)
    pool = ([host for host in reversed(usable) if host not in inside]
            or [host for host in usable if host in changed]
            or list(usable[1:]) + list(usable[:1]))
    pairs = []
    for place, node in enumerate(waiting):
        choices = [pool[(place + shift) % len(pool)] for shift in (0, 1)] if pool else []
        pairs += [(node, witness) for witness in choices if witness != node][:1]
    return in_turns(pairs, forks)


def islands(hosts, meetings):
    """The sets of hosts that are joined by meetings that passed, the largest first."""
    island_of = {host: [host] for host in hosts}
    for meeting in meetings:
        small, large = sorted((island_of[meeting["node"]], island_of[meeting["witness"]]), key=len)
        if not meeting["problem"] and small is not large:
            large += small
            island_of.update((host, large) for host in small)
    return sorted({id(island): island for island in island_of.values()}.values(), key=len, reverse=True)


def next_meetings(hosts, meetings, forks):
    """Who meets whom in the next round of reach.yaml.

    First each host meets the next. A failure there cuts the fleet into islands, and does not say which end is at fault.
    So in each later round, one host of every other island meets the largest island that some have not tried yet.
    """
    if not meetings:
        return in_turns(zip(hosts, hosts[1:]), forks)
    found = islands(hosts, meetings)
    if len(found) == 1:
        return {}
    place = {host: at for at, island in enumerate(found) for host in island}
    tried = {frozenset((place[meeting["node"]], place[meeting["witness"]])) for meeting in meetings}
    for at, hub in enumerate(found):
        strangers = [island for other, island in enumerate(found) if other != at and {at, other} not in tried]
        if strangers:
            return in_turns([(island[0], hub[n % len(hub)]) for n, island in enumerate(strangers)], forks)
        if 2 * len(hub) > len(hosts):
            break
    return {}


def odd_nodes(hosts, meetings):
    """A sentence for each island but the largest, keyed by one of its hosts."""
    found = islands(hosts, meetings)
    place = {host: at for at, island in enumerate(found) for host in island}
    causes = {}
    for meeting in meetings:
        ends = place[meeting["node"]], place[meeting["witness"]]
        # A failure against the largest island says most, so it replaces any other.
        for end in ends:
            if ends[0] != ends[1] and (0 in ends or end not in causes):
                causes[end] = meeting["problem"]
    sentences = {}
    for at, island in enumerate(found[1:], 1):
        if len(island) == len(found[0]):
            verdict = "%s and %s do not reach each other, and neither side is larger" % (names(island), names(found[0]))
        elif len(island) == 1:
            verdict = "%s does not reach the other nodes" % island[0]
        else:
            verdict = "%s reach each other, but not the other nodes" % names(island)
        sentences[island[0]] = "%s: %s" % (verdict, causes[at])
    return sentences


class FilterModule:
    def filters(self):
        every = (problem, names, witnesses, islands, next_meetings, odd_nodes)
        return {"belfry_" + function.__name__: function for function in every}
