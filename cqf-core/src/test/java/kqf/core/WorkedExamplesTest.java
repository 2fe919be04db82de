package kqf.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Textbook tables of 8 slots, slot by slot. Each row is: slot, occupied, continuation, shifted, value. */
class WorkedExamplesTest {
    private final QuotientFilter filter = new QuotientFilter(FilterSpec.ofBits(3, 4));

    private static long createFingerprint(long quotient, long remainder) {
        return (quotient << 4 | remainder) << 57;
    }

    private static List<String> formatRows(UpdatableFilter filter) {
        filter.verify();
        assertThat(filter.homes()).isEqualTo(8);
        return filter.slotDump()
                .lines()
                .skip(2)
                .map(row -> row.strip().replaceAll(" +", " "))
                .toList();
    }

    @Test
    void oneClusterOfTwoRunsInAnyOrder() {
        long[] entries = {createFingerprint(2, 3), createFingerprint(2, 11), createFingerprint(3, 11)};
        for (String order : List.of("012", "021", "102", "120", "201", "210")) {
            QuotientFilter table = new QuotientFilter(FilterSpec.ofBits(3, 4));
            order.chars().forEach(digit -> table.addFingerprint(entries[digit - '0']));
            assertThat(formatRows(table)).containsExactly("2 1 0 0 0011", "3 1 1 1 1011", "4 0 0 1 1011");
            assertThat(table.containsFingerprint(createFingerprint(3, 11))).isTrue();
            assertThat(table.containsFingerprint(createFingerprint(3, 3))).isFalse();
            assertThat(table.verify()).isEqualTo(new FilterDiagnostics(8, 3, 3, 2, 2, 1, 3));
        }
    }

    @Test
    void threeInsertsAndTheirRemoval() {
        filter.addFingerprint(createFingerprint(5, 1));
        assertThat(formatRows(filter)).containsExactly("5 1 0 0 0001");
        filter.addFingerprint(createFingerprint(5, 9));
        assertThat(formatRows(filter)).containsExactly("5 1 0 0 0001", "6 0 1 1 1001");
        filter.addFingerprint(createFingerprint(6, 4));
        assertThat(formatRows(filter)).containsExactly("5 1 0 0 0001", "6 1 1 1 1001", "7 0 0 1 0100");
        assertThat(filter.containsFingerprint(createFingerprint(6, 4))).isTrue();
        assertThat(filter.containsFingerprint(createFingerprint(6, 9))).isFalse();
        filter.removeFingerprint(createFingerprint(5, 1));
        assertThat(formatRows(filter)).containsExactly("5 1 0 0 1001", "6 1 0 0 0100");
    }

    @Test
    void growthMovesABitFromRemainderToQuotient() {
        filter.addFingerprint(createFingerprint(2, 11));
        filter.resize(4);
        assertThat(filter.slotDump())
                .contains("16 homes, 3 remainder bits")
                .endsWith("5         1             0        0  011\n");
        filter.resize(3);
        assertThat(formatRows(filter)).containsExactly("2 1 0 0 1011");
    }

    @Test
    void counterSlotsAreInsertedAndDeleted() {
        CountingQuotientFilter counts = new CountingQuotientFilter(FilterSpec.ofBits(3, 4));
        long[] first = {createFingerprint(2, 3)};
        counts.addFingerprint(createFingerprint(3, 7));
        counts.addFingerprint(first, 16);
        assertThat(formatRows(counts)).containsExactly("2 1 0 0 0011", "3 1 1 0 1111 counter", "4 0 0 1 0111");
        counts.addFingerprint(first, 1);
        assertThat(formatRows(counts))
                .containsExactly("2 1 0 0 0011", "3 1 1 0 0000 counter", "4 0 1 0 0001 counter", "5 0 0 1 0111");
        counts.removeFingerprint(first, 16);
        assertThat(formatRows(counts)).containsExactly("2 1 0 0 0011", "3 1 0 0 0111");
    }
}
