/* Who is paired with whom in a meeting, and who is blamed. */
#include "meeting/roster.h"
#include "support/testing.h"

#include <string.h>

static struct member members[1000];

/* One letter a rank. Two ranks pass if their letters are the same, except that X reaches nobody, !
 * fails alone, and a full stop never arrives. */
static void hold_meeting(const char *ranks)
{
    unsigned count = (unsigned)strlen(ranks);
    for (unsigned rank = 0; rank < count; rank++) {
        members[rank] = (struct member){.arrived = ranks[rank] != '.',
                                        .alone = ranks[rank] == '!' ? FAILED : PASSED};
    }
    roster_pair(members, count);
    for (unsigned rank = 0; rank < count; rank++) {
        for (unsigned i = 0; i < members[rank].pairing_count; i++) {
            struct pairing *pairing = &members[rank].pairings[i];
            bool passes = ranks[rank] == ranks[pairing->peer] && ranks[rank] != 'X';
            pairing->grade = passes ? PASSED : FAILED;
        }
    }
    roster_judge(members, count);
}

static void expect_standings(const char *ranks, const char *expected)
{
    static const char LETTERS[] = {[ABSENT] = '.',    [FAILED_ALONE] = '!', [UNTRIED] = '?',
                                   [CONNECTED] = '+', [CUT_OFF] = 'F',      [UNDECIDED] = 'U'};
    char found[COUNT_OF(members)] = "";
    hold_meeting(ranks);
    for (size_t rank = 0; rank < strlen(ranks); rank++) {
        found[rank] = LETTERS[members[rank].standing];
    }
    assert_string_equal(found, expected);
}

static void a_bad_rank_is_named_and_its_neighbours_are_not(void **state)
{
    (void)state;
    expect_standings("a", "+");
    expect_standings("aa", "++");
    expect_standings("Xaa", "F++");
    expect_standings("aaXaXaaaaaaa", "++F+F+++++++");
    expect_standings("a!a.aXaa", "+!+.+F++");
}

static void ranks_that_reach_only_one_another_are_named(void **state)
{
    (void)state;
    expect_standings("aaaabbbbaaaaaaaaaaaa", "++++FFFF++++++++++++");
}

static void nobody_is_blamed_where_the_evidence_points_at_no_side(void **state)
{
    (void)state;
    expect_standings("aX", "UU");
    expect_standings("XXXX", "UUUU");
    expect_standings("aaabbb", "UUUUUU");
    expect_standings("a.", "?.");
    /* Rank 0 is good, and all four of its peers are bad. */
    expect_standings("aXaaXaaaXaaX", "UF++F+++F++F");
}

static void
each_rank_has_at_most_four_peers_and_meets_them_in_rounds_that_both_agree_on(void **state)
{
    (void)state;
    char ranks[COUNT_OF(members)] = "";
    for (unsigned count = 1; count < sizeof ranks; count += 1 + count / 8) {
        memset(ranks, 'a', count);
        hold_meeting(ranks);
        for (unsigned rank = 0; rank < count; rank++) {
            const struct member *member = &members[rank];
            assert_int_equal(member->standing, CONNECTED);
            assert_int_equal(member->pairing_count, count < 5 ? count - 1 : MAX_PEERS);
            for (unsigned i = 1; i < member->pairing_count; i++) {
                assert_true(member->pairings[i - 1].round < member->pairings[i].round);
                assert_true(member->pairings[i].round < 2 * MAX_PEERS);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_rank_is_named_and_its_neighbours_are_not),
        cmocka_unit_test(ranks_that_reach_only_one_another_are_named),
        cmocka_unit_test(nobody_is_blamed_where_the_evidence_points_at_no_side),
        cmocka_unit_test(
            each_rank_has_at_most_four_peers_and_meets_them_in_rounds_that_both_agree_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
