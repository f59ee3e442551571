package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WatermarkTest {
  private final Watermark watermark = new Watermark(100, 0);

  @Test
  void waitsForEveryBufferRequestedBeforeAMark() {
    watermark.mark(200, 2);
    watermark.mark(300, 3);
    watermark.received(1);
    assertThat(watermark.timeNs()).isEqualTo(100);
    watermark.received(0);
    assertThat(watermark.timeNs()).isEqualTo(200);
    watermark.received(2);
    assertThat(watermark.timeNs()).isEqualTo(300);
  }

  @Test
  void givesUpOnABufferThatThousandsHaveOvertaken() {
    watermark.mark(200, 5000);
    for (int sequence = 1; sequence < 5000; sequence++) {
      watermark.received(sequence);
    }
    assertThat(watermark.timeNs()).isEqualTo(200);
  }

  @Test
  void skipsBuffersThatWereDiscardedButNotThoseThatLieUnread() {
    watermark.mark(200, 1);
    watermark.mark(300, 3);
    watermark.mark(400, 5);
    watermark.discarded(5);
    assertThat(watermark.timeNs()).isEqualTo(100);
    watermark.received(0);
    assertThat(watermark.timeNs()).isEqualTo(200);
    watermark.received(2);
    assertThat(watermark.timeNs()).isEqualTo(300);
    watermark.drained();
    assertThat(watermark.timeNs()).isEqualTo(400);
  }
}
