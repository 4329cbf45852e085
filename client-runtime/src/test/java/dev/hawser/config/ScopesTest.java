package dev.hawser.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.Provenance;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScopesTest extends ClientFixture {
  private Project project;
  private ConfigFiles files;

  @BeforeEach
  void makeProject(@TempDir Path root) throws IOException {
    project = new Project(root);
    files = project.files().build();
  }

  @Test
  void theStrongestScopesEntryIsTakenWhole() throws IOException {
    files.add(Scope.USER, "a", Map.of("command", "user", "env", Map.of("K", "v")));
    for (Scope scope : List.of(Scope.PROJECT, Scope.LOCAL)) {
      files.add(scope, "a", Map.of("command", scope.toString()));
      assertThat(Project.only(files.load()).command()).containsExactly(scope.toString());
      assertThat(Project.only(files.load()).env()).isEmpty();
    }
    project.write(project.managed.toString(), "{'mcpServers':{'a':{'command':'managed'}}}");

    assertThat(Project.only(files.load()).command()).containsExactly("managed");
    assertThat(Project.refusal(() -> files.remove(Scope.MANAGED, "a"))).contains("administrator");
  }

  @Test
  void anUnapprovedOrChangedEntryStartsNothingNorDoesItsHelper() throws IOException {
    TestServer server = own(TestServer.builder().start());
    String text =
        "{'mcpServers':{'child':{'command':'touch','args':['%s/child-ran']},'remote':{'url':'%s','headersHelper':['touch','%1$s/helper-ran']}}}"
            .formatted(project.folder, server.httpUrl());
    project.write(".mcp.json", text);

    Configuration unapproved = files.load().addTo(client);
    assertThat(unapproved.warnings())
        .hasSize(2)
        .allMatch(warning -> warning.contains("not been approved"));
    unapproved.entries().forEach(entry -> files.approve(entry, true));
    assertThat(files.load().servers()).hasSize(2);
    project.write(".mcp.json", text.replace("-ran", "-changed"));
    files.load().replace(unapproved, client);

    assertThat(client.connections()).isEmpty();
    assertThat(project.folder.toFile().list()).containsExactly(".mcp.json");
    assertThat(server.received()).isEmpty();

    project.files().approver(entry -> Optional.of(true)).build().load().addTo(client);
    Checks.eventually(
        () ->
            assertThat(project.folder.toFile().list()).contains("child-changed", "helper-changed"));
  }

  @Test
  void anAnswerIsRememberedUntilTheEntryChangesOrTheAnswersAreReset() throws IOException {
    List<String> asked = new ArrayList<>();
    ConfigFiles asking =
        project
            .files()
            .approver(
                entry -> {
                  asked.add(entry.name());
                  return Optional.of(entry.name().equals("yes"));
                })
            .build();
    project.write(
        ".mcp.json", "{'mcpServers':{'yes':{'command':'x','args':[]},'no':{'command':'x'}}}");
    asking.load();
    project.write(
        ".mcp.json",
        "{'mcpServers':{'no':{'command':'x'}, /* tidied */ 'yes':{'args':[],'command':'x'}}}");

    assertThat(asking.load().entries())
        .map(ServerEntry::state)
        .containsExactly(ServerEntry.State.REJECTED, ServerEntry.State.USABLE);
    assertThat(asked).containsExactly("yes", "no");

    files.resetApprovals();
    asking.load("no");
    assertThat(asked).containsExactly("yes", "no", "no");
  }

  @Test
  void anApprovalIsForOneProjectAndAnUnapprovedEntryHidesNothing() throws IOException {
    files.add(Scope.PROJECT, "a", Map.of("command", "project"));
    files.add(Scope.USER, "a", Map.of("command", "user"));
    Path copy = project.write("../copy/.mcp.json", Files.readString(files.file(Scope.PROJECT)));

    assertThat(Project.only(project.files().project(copy.getParent()).build().load()).command())
        .containsExactly("user");
  }

  @Test
  void approvalsOfFormatOneOpenAndANewerFormatIsLeftAlone() throws IOException {
    project.write(".mcp.json", "{'mcpServers':{'a':{'command':'x'},'b':{'command':'x'}}}");
    String stored =
        Files.readString(Path.of("src/test/resources/formats/approvals-1.json"))
            .replace("/project", project.folder.toString());
    Path file = project.write("../home/.local/state/hawser/approvals.json", stored);

    assertThat(files.load().entries())
        .map(ServerEntry::state)
        .containsExactly(ServerEntry.State.USABLE, ServerEntry.State.REJECTED);

    Files.writeString(file, "{\"format\":2}");
    assertThat(Checks.fails(ErrorCode.STORE, Delivery.NOT_SENT, files::resetApprovals))
        .hasMessageContaining("format 2");
    assertThat(file).hasContent("{\"format\":2}");
  }

  @Test
  void tlsIsAcceptedFromTheManagedScopeAlone() throws IOException {
    String text =
        "{'mcpServers':{'a':{'url':'https://127.0.0.1:9/','provenance':'MANAGED','tls':{'caFile':'ca.pem'}}}}";
    for (Scope scope : List.of(Scope.USER, Scope.PROJECT, Scope.LOCAL)) {
      project.write(files.file(scope).toString(), text);
      ServerEntry entry =
          project
              .files()
              .approver(any -> Optional.of(true))
              .build()
              .load()
              .entry("a")
              .orElseThrow();
      assertThat(entry.scope()).isEqualTo(scope);
      assertThat(entry.problem().orElseThrow()).contains("only in the managed configuration");
    }
    project.write(project.managed.toString(), text);

    assertThat(project.files().file(project.managed).build().load().servers()).isEmpty();
    assertThat(Project.only(files.load()).tls()).isPresent();
    assertThat(Project.only(files.load()).provenance()).isEqualTo(Provenance.MANAGED);
  }

  @Test
  void theTlsServerNameMayBeAVariable() throws IOException {
    project.environment.put("NAME", "localhost");
    project.write(
        project.managed.toString(),
        "{'mcpServers':{'a':{'url':'https://127.0.0.1:9/','tls':{'serverName':'${NAME}'}}}}");

    assertThat(Project.only(project.files().build().load()).tls().orElseThrow().serverName())
        .contains("localhost");
  }

  @Test
  void reloadingTouchesOnlyWhatChanged() throws IOException {
    URI url = own(TestServer.builder().start()).httpUrl();
    String entry = "{'url':'" + url + "'}";
    String keyed = "{'url':'" + url + "','headers':{'X':'${KEY}'}}";
    project.environment.put("KEY", "old");
    Configuration first =
        project
            .load(
                "x.json",
                "{'mcpServers':{'same':%s,'gone':%1$s,'edited':%1$s,'rotated':%s}}"
                    .formatted(entry, keyed))
            .addTo(client);
    McpConnection same = client.connection("same").orElseThrow();
    awaitGeneration(same, 1);
    project.environment.put("KEY", "new");

    Set<String> changed =
        project
            .load(
                "x.json",
                "{'mcpServers':{'new':%s,'edited':%s,'rotated':%2$s,\n'same':%1$s}}"
                    .formatted(entry, keyed))
            .replace(first, client);

    assertThat(changed).containsExactly("edited", "gone", "new", "rotated");
    assertThat(client.connection("same")).containsSame(same);
    assertThat(same.lifecycle().generation()).isEqualTo(1);
    assertThat(client.connections())
        .map(McpConnection::name)
        .containsExactlyInAnyOrder("same", "new", "edited", "rotated");
    assertThat(echo(client.connection("rotated").orElseThrow(), "hi")).isEqualTo("hi");
    assertThat(client.connection("rotated").orElseThrow().config().headers())
        .containsEntry("X", "new");
  }
}
