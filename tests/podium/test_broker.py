from kombu import Connection


def test_a_queue_can_be_used_while_another_process_declares_it(tmp_path):
    (tmp_path / "podium.exchange").touch()  # as kombu's own transport has it, before it writes the content
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    with Connection(transport="podium.broker:Transport", transport_options=folders) as connection:
        queue = connection.SimpleQueue("podium")
        connection.Producer().publish("work", routing_key="podium")  # with no exchange, as Celery does
        assert queue.get_nowait().payload == "work"
