package dev.belfry.ansible;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The rounds of reach.yaml, at sizes that no test can play. Two nodes meet if they are in the same partition. */
class PairingTest {
    private static final String ROUNDS = """
            import json, sys, belfry
            partitions = json.loads(sys.argv[1])
            hosts, meetings = ['%04d' % n for n in range(len(partitions))], []
            for _ in range(4):
                for node, pair in belfry.next_meetings(hosts, meetings, 5).items():
                    alike = partitions[int(node)] == partitions[int(pair['witness'])]
                    meetings.append(dict(pair, node=node, problem='' if alike else 'They differ.'))
            cut_off = sorted(int(host) for island in belfry.islands(hosts, meetings)[1:] for host in island)
            print(json.dumps({'cutOff': cut_off, 'meetings': len(meetings), 'odd': belfry.odd_nodes(hosts, meetings)}))
            """;

    @Test
    void scatteredOddNodesAndAWholeOddRackAreNamedWithAboutOneMeetingANode() {
        Random random = new Random(23);
        List<Integer> partitions = IntStream.range(0, 2000)
                .mapToObj(node -> node >= 500 && node < 900 ? 1 : random.nextInt(50) == 0 ? 2 : 0)
                .toList();
        JsonNode found = play(partitions);
        assertThat(found.get("cutOff").valueStream().map(JsonNode::asInt))
                .as("the odd rack is the longest unbroken run of nodes")
                .containsExactlyElementsOf(IntStream.range(0, 2000)
                        .filter(node -> partitions.get(node) != 0)
                        .boxed()
                        .toList());
        assertThat(found.get("meetings").asInt()).isLessThan(2400);
        assertThat(found.get("odd").toString()).contains("0509 and 390 more reach each other, but not the other nodes");
    }

    @Test
    void ofTwoNodesThatDoNotReachEachOtherNeitherIsBlamed() {
        assertThat(play(List.of(0, 1)).get("odd").toString()).contains("0001 and 0000 do not reach each other");
    }

    private static JsonNode play(List<Integer> partitions) {
        return Json.MAPPER.readTree(Command.of(Tools.system("python3"), "-B", "-c", ROUNDS, partitions.toString())
                .in(Tools.CHECKOUT.resolve("config/ansible/filter_plugins"))
                .run()
                .ok());
    }
}
