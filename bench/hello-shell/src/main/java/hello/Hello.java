package hello;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.shell.core.command.annotation.Command;

/** A Spring Shell application as its guide starts one, with nothing tuned. */
@SpringBootApplication
public class Hello {
    public static void main(String[] arguments) {
        SpringApplication.run(Hello.class, arguments);
    }

    @Command(name = "hello")
    public String hello() {
        return "Hello, world";
    }
}
