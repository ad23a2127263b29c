public class SampleTest {
    @org.junit.Test
    public void adds() {
        org.junit.Assert.assertEquals(42, 40 + 2);
    }
}
